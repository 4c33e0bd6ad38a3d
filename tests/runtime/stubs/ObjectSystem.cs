namespace TaleWorlds.ObjectSystem
{
    public class MBObjectBase { public string StringId { get; set; } }
}
