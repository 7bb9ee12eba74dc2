//! The `chaski` command.

fn main() -> std::process::ExitCode {
    chaski::command_line()
}
