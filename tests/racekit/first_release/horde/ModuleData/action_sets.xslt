<?xml version="1.0" encoding="utf-8"?>
<xsl:stylesheet xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:exsl="http://exslt.org/common" version="1.0" exclude-result-prefixes="exsl">
  <xsl:key name="row" match="row" use="@old"/>
  <xsl:template match="/*">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:copy-of select="node()"/>
      <xsl:if test="not(action_set[@id='as_human_warrior'])">
        <xsl:message terminate="yes">racekit needs as_human_warrior, which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:for-each select=".">
        <xsl:variable name="others" select="action_set[starts-with(@id, 'as_human_')][substring(@id, string-length(@id) - 7) = '_facegen'][@id != 'as_human_facegen'][not(contains(@id, '_female_facegen'))]"/>
        <xsl:for-each select="action_set[starts-with(@id, 'as_human_')]">
          <xsl:if test="not($others[starts-with(current()/@id, substring(@id, 1, string-length(@id) - 7))])">
            <xsl:apply-templates select="." mode="zed"/>
          </xsl:if>
        </xsl:for-each>
      </xsl:for-each>
      <xsl:if test="action_set/@id = 'as_human_poses' and not(*/@id = 'as_human_female_poses')">
        <action_set id="as_zed_female_poses" base_set="as_zed_poses"/>
      </xsl:if>
      <xsl:if test="not(action_set[@id='as_human_warrior'])">
        <xsl:message terminate="yes">racekit needs as_human_warrior, which the game's XML does not have</xsl:message>
      </xsl:if>
      <xsl:for-each select=".">
        <xsl:variable name="others" select="action_set[starts-with(@id, 'as_human_')][substring(@id, string-length(@id) - 7) = '_facegen'][@id != 'as_human_facegen'][not(contains(@id, '_female_facegen'))]"/>
        <xsl:for-each select="action_set[starts-with(@id, 'as_human_')]">
          <xsl:if test="not($others[starts-with(current()/@id, substring(@id, 1, string-length(@id) - 7))])">
            <xsl:apply-templates select="." mode="abe"/>
          </xsl:if>
        </xsl:for-each>
      </xsl:for-each>
      <xsl:if test="action_set/@id = 'as_human_poses' and not(*/@id = 'as_human_female_poses')">
        <action_set id="as_abe_female_poses" base_set="as_abe_poses"/>
      </xsl:if>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="action_set" mode="zed">
    <xsl:copy>
      <xsl:choose>
        <xsl:when test="starts-with(@id, 'as_human_')">
          <xsl:attribute name="id">
            <xsl:value-of select="concat('as_zed_', substring-after(@id, 'as_human_'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@id"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@base_set, 'as_human_')">
          <xsl:attribute name="base_set">
            <xsl:value-of select="concat('as_zed_', substring-after(@base_set, 'as_human_'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@base_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="@skeleton">
          <xsl:attribute name="skeleton">
            <xsl:value-of select="'human_skeleton'"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@skeleton"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:copy-of select="@*[not(contains(' id base_set skeleton ', concat(' ', name(), ' ')))]"/>
      <xsl:copy-of select="action"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="action_set[@id='as_human_warrior']" mode="zed">
    <xsl:copy>
      <xsl:attribute name="id">as_zed_warrior</xsl:attribute>
      <xsl:attribute name="base_set">as_human_warrior</xsl:attribute>
      <xsl:attribute name="skeleton">human_skeleton</xsl:attribute>
      <xsl:copy-of select="@*[not(contains(' id base_set skeleton ', concat(' ', name(), ' ')))]"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="action_set" mode="abe">
    <xsl:copy>
      <xsl:choose>
        <xsl:when test="starts-with(@id, 'as_human_')">
          <xsl:attribute name="id">
            <xsl:value-of select="concat('as_abe_', substring-after(@id, 'as_human_'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@id"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="starts-with(@base_set, 'as_human_')">
          <xsl:attribute name="base_set">
            <xsl:value-of select="concat('as_abe_', substring-after(@base_set, 'as_human_'))"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@base_set"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:choose>
        <xsl:when test="@skeleton">
          <xsl:attribute name="skeleton">
            <xsl:value-of select="'human_skeleton'"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:copy-of select="@skeleton"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:copy-of select="@*[not(contains(' id base_set skeleton ', concat(' ', name(), ' ')))]"/>
      <xsl:copy-of select="action"/>
    </xsl:copy>
  </xsl:template>
  <xsl:template match="action_set[@id='as_human_warrior']" mode="abe">
    <xsl:copy>
      <xsl:attribute name="id">as_abe_warrior</xsl:attribute>
      <xsl:attribute name="base_set">as_human_warrior</xsl:attribute>
      <xsl:attribute name="skeleton">human_skeleton</xsl:attribute>
      <xsl:copy-of select="@*[not(contains(' id base_set skeleton ', concat(' ', name(), ' ')))]"/>
    </xsl:copy>
  </xsl:template>
</xsl:stylesheet>
