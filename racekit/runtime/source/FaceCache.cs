using System;

namespace Racekit
{
    // The cache gives a soldier the head of an earlier one with a like face, of any race.
    static class FaceCache
    {
        const string Event = "OnComputeTroopBodyProperties";

        public static void SwitchOff(object mission, Feature feature)
        {
            if (!Members.Has(mission, Event))
            {
                feature.SayOnce("this version has none");
                return;
            }
            var handlers = (Delegate)Members.Get(mission, Event);
            if (handlers == null) return;
            foreach (Delegate handler in handlers.GetInvocationList())
            {
                if (!Members.Is(handler.Target, "MissionFaceCacheView")) continue; // Another mod's.
                handlers = Delegate.Remove(handlers, handler);
                Members.SetField(mission, Event, handlers);
                feature.SayOnce("switched off");
            }
        }
    }
}
