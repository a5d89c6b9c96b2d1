// Splits preprocessed text into tokens, following its line markers and collecting its pragmas.
#pragma once

#include "frontend/lex/pragmas.h"
#include "frontend/lex/token.h"

namespace rtlcc::frontend {

// The last token is Tok::End.
std::vector<Token> tokenize(std::string_view text, Names& names, Pragmas& pragmas,
                            Diagnostics& diagnostics);

}  // namespace rtlcc::frontend
