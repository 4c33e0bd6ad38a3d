using System.Collections.Generic;
using TaleWorlds.Core;
using TaleWorlds.Library;
using TaleWorlds.ObjectSystem;

namespace TaleWorlds.CampaignSystem
{
    public interface IDataStore
    {
        bool IsSaving { get; }
        bool SyncData<T>(string key, ref T data);
    }

    public abstract class CampaignBehaviorBase
    {
        public readonly string StringId;
        public CampaignBehaviorBase(string stringId) { StringId = stringId; }
        public abstract void RegisterEvents();
        public abstract void SyncData(IDataStore dataStore);
    }

    public class CampaignGameStarter : IGameStarter
    {
        public readonly List<CampaignBehaviorBase> Added = new List<CampaignBehaviorBase>(); // The stand-in's.
        public void AddBehavior(CampaignBehaviorBase behavior) { Added.Add(behavior); }
    }

    public sealed class CharacterObject : BasicCharacterObject { }

    public sealed class Hero : MBObjectBase
    {
        public static MBReadOnlyList<Hero> AllAliveHeroes { get; set; }
        public static MBReadOnlyList<Hero> DeadOrDisabledHeroes { get; set; }
        public static Hero MainHero { get; set; }
        public CharacterObject CharacterObject { get; set; }
    }
}
