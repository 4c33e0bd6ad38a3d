using System.Collections;
using System.Linq;
using TaleWorlds.Core;
using TaleWorlds.ScreenSystem;

namespace Racekit
{
    // A preview that goes on to another character keeps the first one's Monster, and so its skeleton.
    static class Previews
    {
        public static void Mend(Feature feature)
        {
            object screen = ScreenManager.TopScreen;
            if (screen == null) return;
            foreach (object layer in (IEnumerable)Members.Get(screen, "Layers"))
            {
                object context = Members.Is(layer, "GauntletLayer") ? Members.Get(layer, "UIContext") : null;
                if (context != null) Search(Members.Get(context, "Root"), feature);
            }
        }

        static void Search(object widget, Feature feature)
        {
            if (widget == null) return;
            object provider = Members.Is(widget, "TextureWidget") ? Members.Get(widget, "TextureProvider") : null;
            if (Members.Is(provider, "CharacterTableauTextureProvider"))
                MendTableau(Members.Get(provider, "_characterTableau"), feature);
            foreach (object child in (IEnumerable)Members.Get(widget, "Children")) Search(child, feature);
        }

        static void MendTableau(object tableau, Feature feature)
        {
            if (tableau == null) return;
            int race = (int)Members.Get(tableau, "_race");
            if (race < 0 || race >= FaceGen.GetRaceNames().Length) return;
            Monster wanted = Races.MonsterOf(race);
            foreach (string field in new[] { "_agentVisuals", "_oldAgentVisuals" })
            {
                object figure = Members.Get(tableau, field);
                object data = figure == null ? null : Members.Get(figure, "_data");
                if (data == null || wanted == null) continue;
                object held = Members.Get(data, "MonsterData");
                if (held == wanted || !(IsOurs(wanted) || IsOurs(held))) continue;
                Members.SetField(tableau, "_isVisualsDirty", true); // The game then rebuilds the figure.
                Members.Call(data, "Monster", wanted);
                feature.SayOnce("mended a figure");
            }
        }

        // Other mods' races may have patches of their own.
        static bool IsOurs(object monster)
        {
            return Settings.Races.Select(Races.NumberOf).Any(race => race >= 0 && Races.MonsterOf(race) == monster);
        }
    }
}
