//! The `scorestone` binary.

fn main() -> std::process::ExitCode {
    scorestone_cli::run(std::env::args_os()).into()
}
