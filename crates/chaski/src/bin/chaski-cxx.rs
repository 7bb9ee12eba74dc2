//! The `chaski-cxx` command: a C++ compiler that adds probes, for `chaski replay`.

fn main() -> std::process::ExitCode {
    chaski::cxx_compiler_command_line()
}
