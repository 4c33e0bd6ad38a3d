<?xml version="1.0" encoding="utf-8"?>
<xsl:stylesheet xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:exsl="http://exslt.org/common" version="1.0" exclude-result-prefixes="exsl">
  <xsl:key name="row" match="row" use="@old"/>
  <xsl:template match="/*">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:copy-of select="node()"/>
      <xsl:if test="not(Monster[@id='human'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human'][1]" mode="zed"/>
      <xsl:if test="not(Monster[@id='human_child'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human_child'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human_child'][1]" mode="zed"/>
      <xsl:if test="not(Monster[@id='human_settlement'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human_settlement'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human_settlement'][1]" mode="zed"/>
      <xsl:if test="not(Monster[@id='human_settlement_slow'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human_settlement_slow'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human_settlement_slow'][1]" mode="zed"/>
      <xsl:if test="not(Monster[@id='human_settlement_fast'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human_settlement_fast'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human_settlement_fast'][1]" mode="zed"/>
      <xsl:if test="not(Monster[@id='human'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human'][1]" mode="abe"/>
      <xsl:if test="not(Monster[@id='human_child'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human_child'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human_child'][1]" mode="abe"/>
      <xsl:if test="not(Monster[@id='human_settlement'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human_settlement'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human_settlement'][1]" mode="abe"/>
      <xsl:if test="not(Monster[@id='human_settlement_slow'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human_settlement_slow'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human_settlement_slow'][1]" mode="abe"/>
      <xsl:if test="not(Monster[@id='human_settlement_fast'][1])">
        <xsl:message terminate="yes">racekit needs Monster[@id='human_settlement_fast'], which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:apply-templates select="Monster[@id='human_settlement_fast'][1]" mode="abe"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="*" mode="zed">
    <xsl:copy-of select="."/>
  </xsl:template>
  <xsl:template match="Monster[@id='human']" mode="zed">
    <xsl:copy>
      <xsl:attribute name="id">zed</xsl:attribute>
      <xsl:choose>
        <xsl:when test="starts-with(@action_set, 'as_human')">
          <xsl:attribute name="action_set">
            <xsl:value-of select="concat('as_zed', substring-after(@action_set, 'as_human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@action_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@female_action_set, 'as_human')">
          <xsl:attribute name="female_action_set">
            <xsl:value-of select="concat('as_zed', substring-after(@female_action_set, 'as_human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@female_action_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:copy-of select="@*[not(contains(' id action_set female_action_set ', concat(' ', name(), ' ')))]"/>
      <xsl:apply-templates select="*" mode="zed"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="Monster" mode="zed">
    <xsl:copy>
      <xsl:choose>
        <xsl:when test="starts-with(@id, 'human')">
          <xsl:attribute name="id">
            <xsl:value-of select="concat('zed', substring-after(@id, 'human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@id"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@base_monster, 'human')">
          <xsl:attribute name="base_monster">
            <xsl:value-of select="concat('zed', substring-after(@base_monster, 'human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@base_monster"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@action_set, 'as_human')">
          <xsl:attribute name="action_set">
            <xsl:value-of select="concat('as_zed', substring-after(@action_set, 'as_human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@action_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@female_action_set, 'as_human')">
          <xsl:attribute name="female_action_set">
            <xsl:value-of select="concat('as_zed', substring-after(@female_action_set, 'as_human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@female_action_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:copy-of select="@*[not(contains(' id base_monster action_set female_action_set ', concat(' ', name(), ' ')))]"/>
      <xsl:apply-templates select="*" mode="zed"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="Capsules" mode="zed">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:apply-templates select="*" mode="zed"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="Flags" mode="zed">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="*" mode="abe">
    <xsl:copy-of select="."/>
  </xsl:template>
  <xsl:template match="Monster[@id='human']" mode="abe">
    <xsl:copy>
      <xsl:attribute name="id">abe</xsl:attribute>
      <xsl:choose>
        <xsl:when test="starts-with(@action_set, 'as_human')">
          <xsl:attribute name="action_set">
            <xsl:value-of select="concat('as_abe', substring-after(@action_set, 'as_human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@action_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@female_action_set, 'as_human')">
          <xsl:attribute name="female_action_set">
            <xsl:value-of select="concat('as_abe', substring-after(@female_action_set, 'as_human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@female_action_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:copy-of select="@*[not(contains(' id action_set female_action_set ', concat(' ', name(), ' ')))]"/>
      <xsl:apply-templates select="*" mode="abe"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="Monster" mode="abe">
    <xsl:copy>
      <xsl:choose>
        <xsl:when test="starts-with(@id, 'human')">
          <xsl:attribute name="id">
            <xsl:value-of select="concat('abe', substring-after(@id, 'human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@id"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@base_monster, 'human')">
          <xsl:attribute name="base_monster">
            <xsl:value-of select="concat('abe', substring-after(@base_monster, 'human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@base_monster"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@action_set, 'as_human')">
          <xsl:attribute name="action_set">
            <xsl:value-of select="concat('as_abe', substring-after(@action_set, 'as_human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@action_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@female_action_set, 'as_human')">
          <xsl:attribute name="female_action_set">
            <xsl:value-of select="concat('as_abe', substring-after(@female_action_set, 'as_human'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@female_action_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:copy-of select="@*[not(contains(' id base_monster action_set female_action_set ', concat(' ', name(), ' ')))]"/>
      <xsl:apply-templates select="*" mode="abe"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="Capsules" mode="abe">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:apply-templates select="*" mode="abe"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="Flags" mode="abe">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
    </xsl:copy>
  </xsl:template>
</xsl:stylesheet>
