//! The `vulngate` command.

fn main() -> std::process::ExitCode {
    vulngate::main(std::env::args_os()).into()
}
