//! This package only names the release of LuaJIT whose DynASM `build` copies.
