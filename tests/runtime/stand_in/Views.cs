// The game's screens, with the faults that modders report. The runtime reaches them by reflection alone.
using System;
using System.Collections.Generic;
using TaleWorlds.Core;
using TaleWorlds.Library;
using TaleWorlds.MountAndBlade;
using TaleWorlds.ScreenSystem;

class GameEntity
{
    public MatrixFrame Frame;
    public Skeleton Skeleton { get; set; }
    public MatrixFrame GetFrame() { return Frame; }
}

class AgentVisuals
{
    const float SkinScale = 2;
    readonly AgentVisualsData _data;
    readonly GameEntity entity = new GameEntity();
    public int Refreshes;

    public AgentVisuals(AgentVisualsData data)
    {
        _data = data.Frame(new MatrixFrame { rotation = new Mat3 { Scale = 1 } });
        Refresh(false, true, null, false, false);
        Refreshes = 0;
    }

    public AgentVisualsData Data { get { return _data; } }
    public GameEntity GetEntity() { return entity; }
    public void Refresh(bool needsBatching, AgentVisualsData data, bool forceCache) { throw new NotSupportedException(); }

    void Refresh(bool needsBatching, bool removeSkeleton, Equipment old, bool isRandom, bool forceCache)
    {
        if (removeSkeleton) entity.Skeleton = new Skeleton();
        entity.Frame.rotation.Scale = _data.FrameData.rotation.Scale * SkinScale;
        Refreshes++;
    }
}

class CharacterTableau
{
    readonly AgentVisuals _agentVisuals, _oldAgentVisuals;
    int _race;
#if !OTHER_VERSION
    bool _isVisualsDirty;
#endif
    public string Shown; // Whose skeleton.

    public CharacterTableau(int race)
    {
        Monster monster = TaleWorlds.Core.FaceGen.GetBaseMonsterFromRace(_race = race);
        _agentVisuals = new AgentVisuals(new AgentVisualsData().Monster(monster));
        _oldAgentVisuals = new AgentVisuals(new AgentVisualsData().Monster(monster));
        Shown = monster.StringId;
    }

    public void SetRace(int race) { _race = race; }

    public void OnTick()
    {
#if !OTHER_VERSION
        if (_isVisualsDirty) Shown = _oldAgentVisuals.Data.MonsterData.StringId;
        _isVisualsDirty = false;
#endif
        if (_agentVisuals.Data.MonsterData.StringId != Shown) Shown = "mixed";
    }
}

class CharacterTableauTextureProvider
{
    readonly CharacterTableau _characterTableau;
    public CharacterTableauTextureProvider(CharacterTableau tableau) { _characterTableau = tableau; }
}

class Widget
{
    public Widget(params Widget[] children) { Children = new List<Widget>(children); }
    public List<Widget> Children { get; private set; }
}

class TextureWidget : Widget { public object TextureProvider { get; set; } }
class CharacterTableauWidget : TextureWidget { }
class UIContext { public Widget Root { get; set; } }
class SceneLayer : ScreenLayer { }
class GauntletLayer : ScreenLayer { public UIContext UIContext { get; set; } }

class PartyScreen : ScreenBase
{
    public PartyScreen(CharacterTableau tableau)
    {
        var preview = new CharacterTableauWidget { TextureProvider = new CharacterTableauTextureProvider(tableau) };
        var root = new Widget(new TextureWidget(), new Widget(preview));
        Layers.AddRange(new ScreenLayer[] { new SceneLayer(), new GauntletLayer() });
        Layers.Add(new GauntletLayer { UIContext = new UIContext { Root = root } });
    }
}

class BodyGeneratorView
{
    AgentVisuals _visualToShow;
#if !OTHER_VERSION
    readonly AgentVisuals _nextVisualToShow = null;
#endif

    public AgentVisuals Figure { get { return _visualToShow; } }

    public void Rebuild(int race, bool female)
    {
        var sex = female ? SkeletonType.Female : SkeletonType.Male;
        _visualToShow = new AgentVisuals(new AgentVisualsData { RaceData = race, SkeletonTypeData = sex });
        ActionIndexCache[] actions = _visualToShow.GetEntity().Skeleton.Actions;
        actions[0].Name = "idle";
        actions[1].Name = "smile";
    }
}

class GauntletBarberScreen : ScreenBase
{
    readonly BodyGeneratorView _facegenLayer;
    public GauntletBarberScreen(BodyGeneratorView view) { _facegenLayer = view; }
}

class CharacterCreationFaceGeneratorView
{
    readonly BodyGeneratorView _faceGeneratorView;
    public CharacterCreationFaceGeneratorView(BodyGeneratorView view) { _faceGeneratorView = view; }
}

class CharacterCreationScreen : ScreenBase
{
    readonly object _currentStageView;
    public CharacterCreationScreen(object stage) { _currentStageView = stage; }
}

class MissionFaceCacheView { public string Compute() { return "cache"; } }
class OtherModsView { public string Compute() { return "mod"; } }
