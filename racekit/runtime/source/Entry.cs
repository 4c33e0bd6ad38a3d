using TaleWorlds.Core;
using TaleWorlds.MountAndBlade;

namespace Racekit
{
    // What the game calls. Every use of the game's API lies behind a delegate, so that a member which a later
    // version lacks throws inside a feature's guard, and not while one of these methods is compiled.
    public abstract class Entry : MBSubModuleBase
    {
        // Seconds between searches of the open screen: short enough that a wrong pose is only glimpsed.
        const float SearchEvery = 0.25f;

        readonly Feature player = new Feature("player");
        readonly Feature faceCache = new Feature("face cache");
        readonly Feature previews = new Feature("previews");
        readonly Feature faceEditor = new Feature("face editor");
        SavedRaces saved; // Null outside a campaign.
        bool setsPlayer;
        float waited;
        bool started;

        protected override void OnGameStart(Game game, IGameStarter starter)
        {
            saved = null;
            SavedRaces.Storage.Run(() => saved = SavedRaces.AddTo(starter));
            player.Run(() => setsPlayer = PlayerRace.IsWantedIn(starter));
        }

        public override void OnGameInitializationFinished(Game game)
        {
            if (saved != null) SavedRaces.Heroes.Run(saved.Restore);
        }

        public override void OnNewGameCreated(Game game, object initializer)
        {
            if (setsPlayer) player.Run(() => PlayerRace.Set(player));
        }

        public override void OnMissionBehaviorInitialize(Mission mission)
        {
            faceCache.Run(() => FaceCache.SwitchOff(mission, faceCache));
        }

        protected override void OnApplicationTick(float seconds)
        {
            if (!started) Log.Write("started");
            started = true;
            waited += seconds;
            if (waited < SearchEvery) return;
            waited = 0;
            previews.Run(() => Previews.Mend(previews));
            if (Settings.OwnSkeletons.Length > 0) faceEditor.Run(() => FaceEditor.Mend(faceEditor));
        }
    }
}
