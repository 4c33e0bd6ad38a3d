using System;
using System.Runtime.CompilerServices;

namespace Racekit
{
    // Lines in the game's log. `racekit audit --log` reads them.
    static class Log
    {
        public static void Write(string text)
        {
            try
            {
                Print("[racekit " + Settings.Module + "] " + text.Replace('\r', ' ').Replace('\n', ' '));
            }
            catch (Exception)
            {
                // There is nowhere left to say it.
            }
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Print(string line)
        {
            TaleWorlds.Library.Debug.Print(line);
        }
    }
}
