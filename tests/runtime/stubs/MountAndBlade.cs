using System;
using TaleWorlds.Core;
using TaleWorlds.Library;

namespace TaleWorlds.MountAndBlade
{
    public abstract class MBSubModuleBase
    {
        protected internal virtual void OnGameStart(Game game, IGameStarter starter) { }
        public virtual void OnGameInitializationFinished(Game game) { }
        public virtual void OnNewGameCreated(Game game, object initializer) { }
        public virtual void OnMissionBehaviorInitialize(Mission mission) { }
        protected internal virtual void OnApplicationTick(float dt) { }
    }

    public class FaceGen { } // The namesake of Core's.

    public sealed class Mission
    {
        public delegate string ComputeTroopBodyPropertiesDelegate();
#if !OTHER_VERSION
        public event ComputeTroopBodyPropertiesDelegate OnComputeTroopBodyProperties;

        public Delegate[] Subscribers() // The stand-in's.
        {
            return OnComputeTroopBodyProperties == null ? new Delegate[0] : OnComputeTroopBodyProperties.GetInvocationList();
        }
#endif
    }

    public struct MBActionSet { public string Name; }
    public struct ActionIndexCache { public string Name; }
    public class Skeleton { public readonly ActionIndexCache[] Actions = new ActionIndexCache[2]; }
    public enum SkeletonType { Male, Female }

    public class AgentVisualsData
    {
        public int RaceData { get; set; }
        public SkeletonType SkeletonTypeData { get; set; }
        public Monster MonsterData { get; private set; }
        public MBActionSet ActionSetData { get; private set; }
        public MatrixFrame FrameData { get; private set; }
        public AgentVisualsData Monster(Monster monster) { MonsterData = monster; return this; }
        public AgentVisualsData ActionSet(MBActionSet set) { ActionSetData = set; return this; }
        public AgentVisualsData Frame(MatrixFrame frame) { FrameData = frame; return this; }
    }

    public static class MBGlobals
    {
        public static bool Broken; // The stand-in's.

        public static MBActionSet GetActionSetWithSuffix(Monster monster, bool isFemale, string suffix)
        {
            if (Broken) throw new Exception("Invalid action set code");
            return new MBActionSet { Name = "as_" + monster.StringId + (isFemale ? "_female" : "") + suffix };
        }
    }

    public static class MBSkeletonExtensions
    {
        public static ActionIndexCache GetActionAtChannel(this Skeleton skeleton, int channel)
        {
            return skeleton.Actions[channel];
        }

        // The game's is an `in` parameter, which C# 5 can't write. Reflection sees both as by reference.
        public static void SetAgentActionChannel(
            this Skeleton skeleton, int channel, ref ActionIndexCache action, float start, float blend, bool restart, float next)
        {
            skeleton.Actions[channel] = action;
        }
    }
}
