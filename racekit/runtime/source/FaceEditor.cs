using System;
using System.Linq;
using TaleWorlds.MountAndBlade;
using TaleWorlds.ScreenSystem;

namespace Racekit
{
    // At every change the editor rebuilds its figure with no action set, which gives it the human's skeleton.
    static class FaceEditor
    {
        const string SkeletonType = "SkeletonTypeData";
        const float UsualBlend = -0.2f; // The game's mark for "as the clip says".

        public static void Mend(Feature feature)
        {
            object editor = EditorOn(ScreenManager.TopScreen);
            if (editor == null) return;
            foreach (string field in new[] { "_visualToShow", "_nextVisualToShow" })
            {
                object figure = Members.Get(editor, field);
                if (figure != null && MendFigure(figure)) feature.SayOnce("mended a figure");
            }
        }

        static object EditorOn(object screen)
        {
            if (screen == null) return null;
            if (Members.Is(screen, "CharacterCreationScreen"))
            {
                object stage = Members.Get(screen, "_currentStageView");
                bool isFace = Members.Is(stage, "CharacterCreationFaceGeneratorView");
                return isFace ? Members.Get(stage, "_faceGeneratorView") : null;
            }
            // Any other screen that holds the editor as the barber's does is served too.
            bool holds = Members.Is(screen, "GauntletBarberScreen") || Members.Has(screen, "_facegenLayer");
            return holds ? Members.Get(screen, "_facegenLayer") : null;
        }

        static bool MendFigure(object figure)
        {
            object data = Members.Get(figure, "_data");
            if (data == null) return false;
            int race = (int)Members.Get(data, "RaceData");
            if (race < 0 || !Settings.OwnSkeletons.Select(Races.NumberOf).Contains(race)) return false;
            object monster = Races.MonsterOf(race);
            bool female = Members.Has(data, SkeletonType) && Members.Get(data, SkeletonType).ToString() == "Female";
            object set = Members.Call(GameType("MBGlobals"), "GetActionSetWithSuffix", monster, female, "_facegen");
            object skeleton = SkeletonOf(figure);
            if (skeleton == null || set.Equals(Members.Get(data, "ActionSetData"))) return false;

            Type skeletons = GameType("MBSkeletonExtensions");
            object[] actions =
            {
                Members.Call(skeletons, "GetActionAtChannel", skeleton, 0),
                Members.Call(skeletons, "GetActionAtChannel", skeleton, 1),
            };
            Members.Call(data, "Frame", Unscaled(Members.Call(Members.Call(figure, "GetEntity"), "GetFrame")));
            Members.Call(data, "Monster", monster);
            Members.Call(data, "ActionSet", set);
            Members.Call(figure, "Refresh", false, true, null, false, false);
            skeleton = SkeletonOf(figure);
            for (int channel = 0; channel < actions.Length; channel++)
            {
                object action = actions[channel];
                Members.Call(skeletons, "SetAgentActionChannel", skeleton, channel, action, 0f, UsualBlend, true, 0f);
            }
            return true;
        }

        static object SkeletonOf(object figure)
        {
            object entity = Members.Call(figure, "GetEntity");
            return entity == null ? null : Members.Get(entity, "Skeleton");
        }

        // A refresh applies the skin's scale again.
        static object Unscaled(object frame)
        {
            object rotation = Members.Get(frame, "rotation");
            Members.Call(rotation, "Orthonormalize");
            Members.SetField(frame, "rotation", rotation);
            return frame;
        }

        static Type GameType(string name)
        {
            return typeof(MBSubModuleBase).Assembly.GetType("TaleWorlds.MountAndBlade." + name, true);
        }
    }
}
