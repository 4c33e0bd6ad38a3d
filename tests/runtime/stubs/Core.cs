using System;
using System.Collections.Generic;
using TaleWorlds.ObjectSystem;

namespace TaleWorlds.Core
{
    public class Game { }
    public interface IGameStarter { }
    public class Monster : MBObjectBase { }
    public class Equipment { }
    public class BasicCharacterObject : MBObjectBase { public int Race { get; set; } }

    public static class FaceGen
    {
        public static string[] Names; // The stand-in's, as are the next two.
        public static bool Broken;
        static readonly Dictionary<string, Monster> monsters = new Dictionary<string, Monster>();

#if !OTHER_VERSION
        public static string[] GetRaceNames()
        {
            if (Broken) throw new InvalidOperationException("no\nnames");
            return Names;
        }
#endif

        public static Monster GetBaseMonsterFromRace(int race)
        {
            if (!monsters.ContainsKey(Names[race])) monsters[Names[race]] = new Monster { StringId = Names[race] };
            return monsters[Names[race]];
        }
    }
}
