using TaleWorlds.Library;

namespace TaleWorlds.ScreenSystem
{
    public abstract class ScreenLayer { }

    public abstract class ScreenBase
    {
        protected ScreenBase() { Layers = new MBReadOnlyList<ScreenLayer>(); }
        public MBReadOnlyList<ScreenLayer> Layers { get; private set; }
    }

    public static class ScreenManager { public static ScreenBase TopScreen { get; set; } }
}
