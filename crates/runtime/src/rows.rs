//! Text that is formatted in parallel.

use std::io::{self, Write};

use rayon::prelude::*;

/// Writes what `format` appends for each of `0..count`, in order. `run` of them go into one buffer, and only a
/// few buffers for each thread exist at a time.
pub fn write_rows(
    out: &mut dyn Write,
    count: usize,
    run: usize,
    format: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let mut buffers = vec![Vec::new(); 4 * rayon::current_num_threads()];
    for first in (0..count).step_by(run * buffers.len()) {
        buffers.par_iter_mut().enumerate().for_each(|(index, slot)| {
            // Neighbouring slots share a cache line.
            let mut buffer = std::mem::take(slot);
            buffer.clear();
            (first + index * run..count).take(run).for_each(|row| format(row, &mut buffer));
            *slot = buffer;
        });
        buffers.iter().try_for_each(|buffer| out.write_all(buffer))?;
    }
    Ok(())
}
