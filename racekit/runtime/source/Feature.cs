using System;
using System.Collections.Generic;

namespace Racekit
{
    // A guard: its first failure is logged, and stops this feature alone.
    sealed class Feature
    {
        readonly string name;
        readonly HashSet<string> said = new HashSet<string>();
        bool stopped;

        public Feature(string name)
        {
            this.name = name;
        }

        public void Run(Action work)
        {
            if (stopped) return;
            try
            {
                work();
            }
            catch (Exception error)
            {
                stopped = true;
                Exception cause = error.GetBaseException();
                Log.Write("stopped " + name + ": " + cause.GetType().Name + ": " + cause.Message);
            }
        }

        public void SayOnce(string text)
        {
            if (said.Add(text)) Log.Write(name + ": " + text);
        }
    }
}
