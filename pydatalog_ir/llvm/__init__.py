"""LLVM IR, which is read and edited through the C API of the user's own libLLVM."""
