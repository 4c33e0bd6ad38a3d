using System.Collections.Generic;
using System.Linq;
using TaleWorlds.CampaignSystem;
using TaleWorlds.Core;

namespace Racekit
{
    // The game does not save a hero's race. This does, by name, and for the races of all modules: tables that
    // agree can be restored in any order.
    abstract class SavedRaces : CampaignBehaviorBase
    {
        // Two guards, so that a table which could not be applied still goes into the next save.
        public static readonly Feature Storage = new Feature("save data");
        public static readonly Feature Heroes = new Feature("saved races");

        Dictionary<string, string> table = new Dictionary<string, string>(); // Hero's id to race's name.

        protected SavedRaces(string id) : base(id)
        {
        }

        public static SavedRaces AddTo(IGameStarter starter)
        {
            var campaign = starter as CampaignGameStarter;
            if (campaign == null) return null;
            SavedRaces behaviour = Settings.NewSavedRaces();
            campaign.AddBehavior(behaviour);
            return behaviour;
        }

        public override void RegisterEvents()
        {
        }

        public override void SyncData(IDataStore store)
        {
            Storage.Run(() =>
            {
                if (store.IsSaving) Heroes.Run(Record);
                Dictionary<string, string> stored = table;
                store.SyncData("races", ref stored);
                table = stored ?? table;
            });
        }

        public void Restore()
        {
            int count = 0;
            foreach (Hero hero in Everybody())
            {
                string name;
                if (!table.TryGetValue(hero.StringId, out name)) continue;
                int race = Races.NumberOf(name);
                if (race < 0)
                {
                    Heroes.SayOnce("no loaded module has the race " + name);
                    continue;
                }
                hero.CharacterObject.Race = race;
                count++;
            }
            if (count > 0) Log.Write("saved races: restored " + count);
        }

        // Humans are left out, so that a module which is added later can still change them.
        void Record()
        {
            string[] names = FaceGen.GetRaceNames();
            var now = new Dictionary<string, string>();
            foreach (Hero hero in Everybody())
            {
                string before, name = names[hero.CharacterObject.Race];
                if (name != Races.Human)
                    now[hero.StringId] = name;
                else if (table.TryGetValue(hero.StringId, out before) && !names.Contains(before))
                    now[hero.StringId] = before; // Its module may come back.
            }
            table = now;
        }

        static IEnumerable<Hero> Everybody()
        {
            return Hero.AllAliveHeroes.Concat(Hero.DeadOrDisabledHeroes)
                .Where(hero => hero != null && hero.StringId != null && hero.CharacterObject != null);
        }
    }
}
