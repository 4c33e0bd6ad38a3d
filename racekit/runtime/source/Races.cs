using System;
using TaleWorlds.Core;

namespace Racekit
{
    // The game knows a race by its place in a list, which changes with the modules that are ticked.
    static class Races
    {
        public const string Human = "human";

        // -1 for a race that is not loaded. The game's own look-up throws.
        public static int NumberOf(string name)
        {
            return Array.IndexOf(FaceGen.GetRaceNames(), name);
        }

        public static Monster MonsterOf(int number)
        {
            return FaceGen.GetBaseMonsterFromRace(number);
        }
    }
}
