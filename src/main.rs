use std::process::ExitCode;

/// A sync frees most of its strings on another thread than the one that made them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    datayield::cli::main()
}
