// A stand-in for the game. Each argument is a step: a method of this class, then its arguments, set off by "|".
// What the player would see is printed after "= ".
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using TaleWorlds.CampaignSystem;
using TaleWorlds.Core;
using TaleWorlds.Library;
using TaleWorlds.MountAndBlade;
using TaleWorlds.ScreenSystem;
using FaceGen = TaleWorlds.Core.FaceGen;

class Store : IDataStore
{
    public static bool Broken;
    public Dictionary<string, string> Table;
    public bool IsSaving { get; set; }

    public bool SyncData<T>(string key, ref T data)
    {
        if (Broken) throw new IOException("no store");
        if (IsSaving) Table = (Dictionary<string, string>)(object)data;
        else data = (T)(object)Table;
        return true;
    }
}

class BattleStarter : IGameStarter { }

static class StandIn
{
    const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;
    static readonly List<MBSubModuleBase> modules = new List<MBSubModuleBase>();
    static readonly BodyGeneratorView editor = new BodyGeneratorView();
    static CampaignGameStarter starter;

    static void Main(string[] steps)
    {
        foreach (string[] words in steps.Select(step => step.Split('|')))
            typeof(StandIn).GetMethod(words[0], Any).Invoke(null, words.Skip(1).ToArray<object>());
    }

    static void Show(params object[] facts) { Console.WriteLine("= " + string.Join(" ", facts)); }
    static int Number(string race) { return Array.IndexOf(FaceGen.Names, race); }
    static IEnumerable<Hero> Everybody() { return Hero.AllAliveHeroes.Concat(Hero.DeadOrDisabledHeroes); }

    static void Call(string method, params object[] arguments)
    {
        foreach (MBSubModuleBase module in modules) typeof(MBSubModuleBase).GetMethod(method, Any).Invoke(module, arguments);
    }

    static void Tick()
    {
        for (int frame = 0; frame < 60; frame++) Call("OnApplicationTick", 1 / 60f);
    }

    static void Module(string dll, string entry)
    {
        Type type = Assembly.LoadFrom(dll).GetTypes().Single(each => each.FullName == entry);
        modules.Add((MBSubModuleBase)type.GetConstructor(Type.EmptyTypes).Invoke(null));
    }

    static void Races(string names) { FaceGen.Names = names.Split(','); }

    static void Break(string part)
    {
        FaceGen.Broken = part == "names";
        MBGlobals.Broken = part == "sets";
        Store.Broken = part == "store";
        Debug.Broken = part == "log";
    }

    // Races are not saved, so everybody starts as a human.
    static void Begin()
    {
        Func<string, Hero> hero = id => new Hero { StringId = id, CharacterObject = new CharacterObject() };
        Hero.AllAliveHeroes = new MBReadOnlyList<Hero> { (Hero.MainHero = hero("player")), hero("son") };
        Hero.DeadOrDisabledHeroes = new MBReadOnlyList<Hero> { hero("father") };
        Call("OnGameStart", new Game(), starter = new CampaignGameStarter());
        starter.Added.ForEach(behaviour => behaviour.RegisterEvents());
    }

    static void New()
    {
        Begin();
        Call("OnNewGameCreated", new Game(), null);
        Call("OnGameInitializationFinished", new Game());
    }

    static void Become(string id, string race) { Everybody().Single(hero => hero.StringId == id).CharacterObject.Race = Number(race); }
    static void Heroes() { Show(Everybody().Select(hero => FaceGen.Names[hero.CharacterObject.Race]).ToArray<object>()); }

    static void Save(string file)
    {
        var lines = new List<string>();
        foreach (CampaignBehaviorBase behaviour in starter.Added)
        {
            var store = new Store { IsSaving = true };
            behaviour.SyncData(store);
            if (store.Table != null) lines.AddRange(store.Table.Select(row => behaviour.StringId + " " + row.Key + " " + row.Value));
        }
        File.WriteAllLines(file, lines);
    }

    static void Load(string file)
    {
        Begin();
        var saved = File.ReadAllLines(file).Select(line => line.Split(' ')).GroupBy(words => words[0]).ToList();
        foreach (CampaignBehaviorBase behaviour in starter.Added)
        {
            // As in the game, one with no data of its own takes any whose id holds its class's name.
            var rows = saved.Find(each => each.Key == behaviour.StringId) ?? saved.Find(each => each.Key.Contains(behaviour.GetType().Name));
            if (rows != null) behaviour.SyncData(new Store { Table = rows.ToDictionary(words => words[1], words => words[2]) });
        }
        Call("OnGameInitializationFinished", new Game());
    }

    static void CustomBattle()
    {
        Hero.MainHero = null;
        Hero.AllAliveHeroes = null;
        Call("OnGameStart", new Game(), new BattleStarter());
        Call("OnNewGameCreated", new Game(), null);
        Call("OnGameInitializationFinished", new Game());
    }

    static void Battle(string subscribers)
    {
        var mission = new Mission();
#if !OTHER_VERSION
        if (subscribers.Contains("cache")) mission.OnComputeTroopBodyProperties += new MissionFaceCacheView().Compute;
        if (subscribers.Contains("mod")) mission.OnComputeTroopBodyProperties += new OtherModsView().Compute;
#endif
        Call("OnMissionBehaviorInitialize", subscribers == "no mission" ? null : mission);
#if !OTHER_VERSION
        Show("faces:" + string.Concat(mission.Subscribers().Select(each => each.DynamicInvoke())));
#endif
    }

    static void Party(string first, string second)
    {
        var tableau = new CharacterTableau(Number(first));
        ScreenManager.TopScreen = new PartyScreen(tableau);
        tableau.SetRace(Number(second));
        Tick();
        tableau.OnTick();
        Show(tableau.Shown);
    }

    static void Editor(string screen, string race, string sex)
    {
        ScreenManager.TopScreen = new CharacterCreationScreen(new object());
        Tick();
        if (screen == "barber") ScreenManager.TopScreen = new GauntletBarberScreen(editor);
        else ScreenManager.TopScreen = new CharacterCreationScreen(new CharacterCreationFaceGeneratorView(editor));
        editor.Rebuild(Number(race), sex == "woman");
        Tick();
        GameEntity entity = editor.Figure.GetEntity();
        string actions = string.Join("+", entity.Skeleton.Actions.Select(action => action.Name));
        Show(editor.Figure.Data.ActionSetData.Name ?? "none", actions, "scale:" + entity.Frame.rotation.Scale, "refreshes:" + editor.Figure.Refreshes);
    }
}
