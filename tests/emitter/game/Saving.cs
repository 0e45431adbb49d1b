using System;

// Only so that an example's item compiles. The stand-in saves nothing.
namespace Server
{
    public class ConstructableAttribute : Attribute { }

    public class CommandPropertyAttribute : Attribute
    {
        public CommandPropertyAttribute(AccessLevel level) { }
    }

    public abstract class GenericWriter
    {
        public abstract void Write(object value);
    }

    public abstract class GenericReader
    {
        public abstract Mobile ReadMobile();
        public abstract DateTime ReadDateTime();
        public abstract int ReadInt();
    }
}
