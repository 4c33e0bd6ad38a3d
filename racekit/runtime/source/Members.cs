using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Racekit
{
    // Reflection, for what is private or lies in an assembly that may not be referenced.
    static class Members
    {
        const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance
            | BindingFlags.Static | BindingFlags.DeclaredOnly;

        // A screen has thousands of widgets, and is searched several times a second.
        static readonly Dictionary<Tuple<Type, string>, MemberInfo> known =
            new Dictionary<Tuple<Type, string>, MemberInfo>();

        public static bool Is(object target, string typeName)
        {
            for (Type type = target == null ? null : target.GetType(); type != null; type = type.BaseType)
                if (type.Name == typeName) return true;
            return false;
        }

        public static bool Has(object target, string name)
        {
            return Find(target.GetType(), name) != null;
        }

        public static object Get(object target, string name)
        {
            MemberInfo member = Require(target, name);
            var field = member as FieldInfo;
            return field != null ? field.GetValue(target) : ((PropertyInfo)member).GetValue(target, null);
        }

        public static void SetField(object target, string name, object value)
        {
            ((FieldInfo)Require(target, name)).SetValue(target, value);
        }

        // The target of a static method is its type.
        public static object Call(object target, string name, params object[] arguments)
        {
            Type type = target as Type ?? target.GetType();
            MethodInfo method = Lineage(type).SelectMany(each => each.GetMethods(Declared))
                .FirstOrDefault(each => each.Name == name && Takes(each.GetParameters(), arguments));
            if (method == null) throw new MissingMethodException(type.Name, name);
            return method.Invoke(method.IsStatic ? null : target, arguments);
        }

        static bool Takes(ParameterInfo[] parameters, object[] arguments)
        {
            return parameters.Length == arguments.Length && parameters.All(parameter =>
            {
                Type type = parameter.ParameterType;
                object argument = arguments[parameter.Position];
                return argument == null || (type.IsByRef ? type.GetElementType() : type).IsInstanceOfType(argument);
            });
        }

        static MemberInfo Require(object target, string name)
        {
            MemberInfo member = Find(target.GetType(), name);
            if (member == null) throw new MissingMemberException(target.GetType().Name, name);
            return member;
        }

        static MemberInfo Find(Type type, string name)
        {
            MemberInfo member;
            var key = Tuple.Create(type, name);
            if (!known.TryGetValue(key, out member)) known[key] = member = Search(type, name);
            return member;
        }

        static MemberInfo Search(Type type, string name)
        {
            const MemberTypes Kinds = MemberTypes.Field | MemberTypes.Property;
            return Lineage(type).SelectMany(each => each.GetMember(name, Kinds, Declared)).FirstOrDefault();
        }

        // A type does not list its base types' private members.
        static IEnumerable<Type> Lineage(Type type)
        {
            for (; type != null; type = type.BaseType) yield return type;
        }
    }
}
