"""The C# runtime: its source, and how it becomes a DLL on the user's PC."""
