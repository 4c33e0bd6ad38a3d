<?xml version="1.0" encoding="utf-8"?>
<xsl:stylesheet xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:exsl="http://exslt.org/common" version="1.0" exclude-result-prefixes="exsl">
  <xsl:key name="row" match="row" use="@old"/>
  <xsl:template match="/*">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:copy-of select="node()"/>
      <xsl:for-each select="NPCCharacter[@id='imperial_recruit'][1][not(contains(' ', concat(' ', @id, ' ')))]">
        <xsl:copy>
          <xsl:attribute name="id">zed_warrior</xsl:attribute>
          <xsl:attribute name="name">Zed</xsl:attribute>
          <xsl:attribute name="race">zed</xsl:attribute>
          <xsl:attribute name="occupation">Soldier</xsl:attribute>
          <xsl:copy-of select="@*[not(contains(' id name race occupation is_basic_troop is_hero upgrade_requires ', concat(' ', name(), ' ')))]"/>
          <face>
            <face_key_template value="BodyProperty.zed_face"/>
          </face>
          <skills>
            <xsl:copy-of select="skills/skill[not(contains(' ', concat(' ', @id, ' ')))]"/>
          </skills>
          <upgrade_targets/>
          <xsl:apply-templates select="*[not(self::face or self::skills or self::upgrade_targets)]" mode="zed.0"/>
        </xsl:copy>
      </xsl:for-each>
      <xsl:for-each select="NPCCharacter[@id='imperial_recruit'][1][not(contains(' ', concat(' ', @id, ' ')))]">
        <xsl:copy>
          <xsl:attribute name="id">abe_warrior</xsl:attribute>
          <xsl:attribute name="name">Abe</xsl:attribute>
          <xsl:attribute name="race">abe</xsl:attribute>
          <xsl:attribute name="occupation">Soldier</xsl:attribute>
          <xsl:copy-of select="@*[not(contains(' id name race occupation is_basic_troop is_hero upgrade_requires ', concat(' ', name(), ' ')))]"/>
          <face>
            <face_key_template value="BodyProperty.abe_face"/>
          </face>
          <skills>
            <xsl:copy-of select="skills/skill[not(contains(' ', concat(' ', @id, ' ')))]"/>
          </skills>
          <upgrade_targets/>
          <xsl:apply-templates select="*[not(self::face or self::skills or self::upgrade_targets)]" mode="abe.0"/>
        </xsl:copy>
      </xsl:for-each>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="*" mode="zed.0">
    <xsl:copy-of select="."/>
  </xsl:template>
  <xsl:template match="Equipments|EquipmentRoster" mode="zed.0">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:apply-templates select="*" mode="zed.0"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="*" mode="abe.0">
    <xsl:copy-of select="."/>
  </xsl:template>
  <xsl:template match="Equipments|EquipmentRoster" mode="abe.0">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:apply-templates select="*" mode="abe.0"/>
    </xsl:copy>
  </xsl:template>
</xsl:stylesheet>
