//! The `chaski-cc` command: a C compiler that adds probes, for `chaski replay`.

fn main() -> std::process::ExitCode {
    chaski::compiler_command_line()
}
