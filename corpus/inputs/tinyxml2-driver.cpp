// Loads an XML file with TinyXML-2: `print FILE` writes it, and `copy FILE` clones and searches it.
#include <cstdio>
#include <cstring>
#include <tinyxml2.h>

using namespace tinyxml2;

static long count_named(const XMLNode *node, const char *name)
{
    long count = node->FirstChildElement(name) != nullptr;
    for (auto *child = node->FirstChildElement(); child; child = child->NextSiblingElement())
        count += count_named(child, name) + (child->Attribute(name) != nullptr);
    return count;
}

int main(int argc, char **argv)
{
    XMLDocument document, copy;
    if (argc != 3 || document.LoadFile(argv[2]) != XML_SUCCESS)
        return 2;
    if (std::strcmp(argv[1], "print") == 0) {
        XMLPrinter printer;
        document.Print(&printer);
        std::puts(printer.CStr());
    } else {
        document.DeepCopy(&copy);
        std::printf("%ld %ld\n", count_named(&copy, "id"), count_named(&copy, "name"));
    }
}
