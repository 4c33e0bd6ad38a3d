<?xml version="1.0" encoding="utf-8"?>
<xsl:stylesheet xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:exsl="http://exslt.org/common" version="1.0" exclude-result-prefixes="exsl">
  <xsl:key name="row" match="row" use="@old"/>
  <xsl:template match="/*">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:copy-of select="node()"/>
      <xsl:for-each select="BodyProperty[@id='fighter_empire'][1]">
        <xsl:copy>
          <xsl:attribute name="id">zed_face</xsl:attribute>
          <xsl:copy-of select="@*[not(contains(' id ', concat(' ', name(), ' ')))]"/>
          <xsl:copy-of select="*"/>
        </xsl:copy>
      </xsl:for-each>
      <xsl:for-each select="BodyProperty[@id='fighter_empire'][1]">
        <xsl:copy>
          <xsl:attribute name="id">abe_face</xsl:attribute>
          <xsl:copy-of select="@*[not(contains(' id ', concat(' ', name(), ' ')))]"/>
          <xsl:copy-of select="*"/>
        </xsl:copy>
      </xsl:for-each>
    </xsl:copy>
  </xsl:template>
</xsl:stylesheet>
