<?xml version="1.0" encoding="utf-8"?>
<Module>
  <Id value="horde"/>
  <Name value="Horde"/>
  <Version value="v1.0.0"/>
  <DefaultModule value="false"/>
  <ModuleCategory value="Singleplayer"/>
  <ModuleType value="Community"/>
  <DependedModules>
    <DependedModule Id="Native"/>
    <DependedModule Id="SandBoxCore"/>
  </DependedModules>
  <SubModules/>
  <Xmls>
    <XmlNode>
      <XmlName id="Monsters" path="monsters"/>
    </XmlNode>
    <XmlNode>
      <XmlName id="BodyProperties" path="body_properties"/>
      <IncludedGameTypes>
        <GameType value="Campaign"/>
        <GameType value="CampaignStoryMode"/>
        <GameType value="CustomGame"/>
        <GameType value="EditorGame"/>
      </IncludedGameTypes>
    </XmlNode>
    <XmlNode>
      <XmlName id="NPCCharacters" path="troops"/>
      <IncludedGameTypes>
        <GameType value="Campaign"/>
        <GameType value="CampaignStoryMode"/>
        <GameType value="CustomGame"/>
        <GameType value="EditorGame"/>
      </IncludedGameTypes>
    </XmlNode>
  </Xmls>
</Module>
