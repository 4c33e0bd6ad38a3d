// Each file here is one of the game's assemblies, with only the members that the runtime uses.
// They are written from public notes on the game's API. OTHER_VERSION leaves some out.
using System;
using System.Collections.Generic;

namespace TaleWorlds.Library
{
    public class MBReadOnlyList<T> : List<T> { }

    public static class Debug
    {
        public enum DebugColor { White }

        public static bool Broken; // The stand-in's.

        public static void Print(string message, int logLevel = 0, DebugColor color = DebugColor.White, ulong filter = 0)
        {
            if (Broken) throw new InvalidOperationException();
            Console.WriteLine("[12:00:00.000] " + message);
        }
    }

    public struct Mat3
    {
        public float Scale;
        public void Orthonormalize() { Scale = 1; }
    }

    public struct MatrixFrame { public Mat3 rotation; }
}
