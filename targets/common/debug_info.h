// The least DWARF that lets a debugger name functions and find the line table, which the assembler
// makes. The assembler's own description would start each Thumb function a byte late.
#pragma once

#include <string>

namespace rtlcc::targets {

// These append directives, and leave the current section as it was. Strings come quoted.
void open_debug_unit(std::string_view file, std::string_view directory, int address_bytes,
                     std::string& out);
void describe_function(std::string_view name, std::string_view start, std::string_view end,
                       int address_bytes, std::string& out);
void close_debug_unit(int address_bytes, std::string& out);

}  // namespace rtlcc::targets
