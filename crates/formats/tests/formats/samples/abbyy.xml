<?xml version="1.0" encoding="UTF-8"?>
<document xmlns="http://www.abbyy.com/FineReader_xml/FineReader10-schema-v1.xml">
  <page width="900" height="600" resolution="300">
    <block blockType="Text" l="10" t="10" r="400" b="90"><text><par>
      <line l="10" t="10" r="400" b="40">
        <formatting lang="FrenchStandard">
          <charParams l="10" t="10" r="30" b="40">à</charParams>
          <charParams l="30" t="10" r="50" b="40"> </charParams>
          <charParams l="50" t="10" r="70" b="40"><charRecVariants><charRecVariant>R</charRecVariant></charRecVariants>P</charParams>
        </formatting>
        <formatting lang="FrenchStandard" italic="1">
          <charParams l="70" t="15" r="90" b="40">a</charParams>
          <charParams l="90" t="15" r="110" b="40">u</charParams>
        </formatting>
      </line>
      <line l="10" t="50" r="400" b="80"><formatting lang="FrenchStandard">et à Nîmes</formatting></line>
    </par></text></block>
  </page>
</document>
