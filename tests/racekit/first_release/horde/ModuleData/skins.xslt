<?xml version="1.0" encoding="utf-8"?>
<xsl:stylesheet xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:exsl="http://exslt.org/common" version="1.0" exclude-result-prefixes="exsl">
  <xsl:key name="row" match="row" use="@old"/>
  <xsl:template match="/*">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:copy-of select="node()"/>
      <xsl:if test="not(race[@id='human'][1]/skin[@gender='0'][@mesh_maturity_type='adult'])">
        <xsl:message terminate="yes">racekit needs the human race, which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:for-each select="race[@id='human'][1]">
        <xsl:copy>
          <xsl:attribute name="id">zed</xsl:attribute>
          <xsl:copy-of select="@*[not(contains(' id ', concat(' ', name(), ' ')))]"/>
          <xsl:for-each select="*">
            <xsl:apply-templates select="self::*[not(@gender='1')]" mode="zed.male"/>
            <xsl:apply-templates select="self::*[@gender='1']" mode="zed.female"/>
          </xsl:for-each>
        </xsl:copy>
      </xsl:for-each>
      <xsl:if test="not(race[@id='human'][1]/skin[@gender='0'][@mesh_maturity_type='adult'])">
        <xsl:message terminate="yes">racekit needs the human race, which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:for-each select="race[@id='human'][1]">
        <xsl:copy>
          <xsl:attribute name="id">abe</xsl:attribute>
          <xsl:copy-of select="@*[not(contains(' id ', concat(' ', name(), ' ')))]"/>
          <xsl:for-each select="*">
            <xsl:apply-templates select="self::*[not(@gender='1')]" mode="abe.male"/>
            <xsl:apply-templates select="self::*[@gender='1']" mode="abe.female"/>
          </xsl:for-each>
        </xsl:copy>
      </xsl:for-each>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="*" mode="zed.male">
    <xsl:copy-of select="."/>
  </xsl:template>
  <xsl:template match="skin" mode="zed.male">
    <xsl:copy>
      <xsl:attribute name="name">
        <xsl:value-of select="@name"/>
      </xsl:attribute>
      <xsl:attribute name="skeleton">human_skeleton</xsl:attribute>
      <xsl:copy-of select="@*[not(contains(' name skeleton ', concat(' ', name(), ' ')))]"/>
      <xsl:apply-templates select="*" mode="zed.male"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="deform_keys|deform_key" mode="zed.male">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:apply-templates select="*" mode="zed.male"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="*" mode="zed.female">
    <xsl:copy-of select="."/>
  </xsl:template>
  <xsl:template match="skin" mode="zed.female">
    <xsl:copy>
      <xsl:attribute name="name">
        <xsl:value-of select="@name"/>
      </xsl:attribute>
      <xsl:attribute name="skeleton">human_skeleton</xsl:attribute>
      <xsl:copy-of select="@*[not(contains(' name skeleton ', concat(' ', name(), ' ')))]"/>
      <xsl:apply-templates select="*" mode="zed.female"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="deform_keys|deform_key" mode="zed.female">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:apply-templates select="*" mode="zed.female"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="*" mode="abe.male">
    <xsl:copy-of select="."/>
  </xsl:template>
  <xsl:template match="skin" mode="abe.male">
    <xsl:copy>
      <xsl:attribute name="name">
        <xsl:value-of select="@name"/>
      </xsl:attribute>
      <xsl:attribute name="skeleton">human_skeleton</xsl:attribute>
      <xsl:copy-of select="@*[not(contains(' name skeleton ', concat(' ', name(), ' ')))]"/>
      <xsl:apply-templates select="*" mode="abe.male"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="deform_keys|deform_key" mode="abe.male">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:apply-templates select="*" mode="abe.male"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="*" mode="abe.female">
    <xsl:copy-of select="."/>
  </xsl:template>
  <xsl:template match="skin" mode="abe.female">
    <xsl:copy>
      <xsl:attribute name="name">
        <xsl:value-of select="@name"/>
      </xsl:attribute>
      <xsl:attribute name="skeleton">human_skeleton</xsl:attribute>
      <xsl:copy-of select="@*[not(contains(' name skeleton ', concat(' ', name(), ' ')))]"/>
      <xsl:apply-templates select="*" mode="abe.female"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="deform_keys|deform_key" mode="abe.female">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:apply-templates select="*" mode="abe.female"/>
    </xsl:copy>
  </xsl:template>
</xsl:stylesheet>
