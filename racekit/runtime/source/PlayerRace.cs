using System;
using TaleWorlds.CampaignSystem;

namespace Racekit
{
    // Character creation starts from this race, and the player may still pick another.
    static class PlayerRace
    {
        public static bool IsWantedIn(object starter)
        {
            return Settings.PlayerRace != null && starter is CampaignGameStarter;
        }

        public static void Set(Feature feature)
        {
            int race = Races.NumberOf(Settings.PlayerRace);
            if (race < 0) throw new InvalidOperationException("The game did not load the race " + Settings.PlayerRace);
            Hero.MainHero.CharacterObject.Race = race;
            feature.SayOnce("starts as " + Settings.PlayerRace);
        }
    }
}
