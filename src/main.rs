fn main() -> std::process::ExitCode {
    atwz::main()
}
