//! Reading `.tgz`, `.tar` and `.zip` files, and writing the first.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use kit::{Error, Result};

use super::files::{FileCollector, FileNode, Files, MOST_BYTES};

/// Headers and skipped entries count towards the limit too. Otherwise a small file could unpack for hours.
const LARGEST: u64 = 2 * MOST_BYTES;

fn too_large() -> io::Error {
    io::Error::other(format!("it holds more than {} MiB", MOST_BYTES >> 20))
}

pub(super) fn read(path: &Path) -> Result<Files> {
    let mut gatherer = FileCollector::default();
    let mut gather = || {
        let mut file = BufReader::new(File::open(path)?);
        match file.fill_buf()? {
            [b'P', b'K', 3, 4, ..] => read_zip(file, &mut gatherer),
            [0x1f, 0x8b, ..] => read_tar(GzDecoder::new(file), &mut gatherer),
            _ => read_tar(file, &mut gatherer),
        }
    };
    let hint = "a skill comes as a folder, a sound .tgz, .tar or .zip file, or a git URL";
    gather().map_err(|error| Error::file("unpack", path, error).hint(hint))?;
    Ok(gatherer.files)
}

fn read_tar(stream: impl Read, gatherer: &mut FileCollector) -> io::Result<()> {
    let mut archive = tar::Archive::new(stream.take(LARGEST));
    let mut read = || {
        archive.entries()?.try_for_each(|entry| {
            let entry = entry?;
            let (kind, mode, path) = (entry.header().entry_type(), entry.header().mode(), entry.path()?.into_owned());
            if kind.is_dir() || kind.is_pax_global_extensions() {
                return Ok(());
            }
            gatherer.add(&path, kind.is_file().then_some((entry, mode.unwrap_or_default())))
        })
    };
    let outcome = read();
    let mut rest = archive.into_inner();
    // Gzip's checksum is at the very end.
    let outcome = outcome.and_then(|()| io::copy(&mut rest, &mut io::sink()).map(drop));
    if rest.limit() == 0 { Err(too_large()) } else { outcome }
}

fn read_zip(file: BufReader<File>, gatherer: &mut FileCollector) -> io::Result<()> {
    // Its list of entries is read whole.
    if file.get_ref().metadata()?.len() > LARGEST {
        return Err(too_large());
    }
    let mut archive = zip::ZipArchive::new(file)?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let (path, mode) = (entry.name()?.replace('\\', "/"), entry.unix_mode().unwrap_or_default());
        if !entry.is_dir() {
            gatherer.add(Path::new(&path), (!entry.is_symlink()).then_some((entry, mode)))?;
        }
    }
    Ok(())
}

pub(super) fn write(files: &Files, folder: &str, to: &File) -> io::Result<()> {
    let mut archive = tar::Builder::new(GzEncoder::new(to, Compression::default()));
    for (path, node) in &files.0 {
        let FileNode::File { bytes, is_executable } = node else { continue };
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(if *is_executable { 0o755 } else { 0o644 });
        header.set_uid(0);
        header.set_gid(0);
        // Any fixed time but 0, which some programs warn of.
        header.set_mtime(1_000_000_000);
        archive.append_data(&mut header, Path::new(folder).join(path), &bytes[..])?;
    }
    archive.into_inner()?.finish().map(drop)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn tgz(name: &str, content: impl Read, size: u64) -> Vec<u8> {
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(size);
        header.set_cksum();
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::none()));
        archive.append(&header, content).unwrap();
        archive.into_inner().unwrap().finish().unwrap()
    }

    fn zip(name: &str) -> Vec<u8> {
        let mut archive = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(b"text").unwrap();
        archive.finish().unwrap().into_inner()
    }

    fn unpack(bytes: &[u8]) -> Result<Files> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        read(file.path())
    }

    #[test]
    fn only_a_whole_archive_that_stays_in_its_folder_is_read() {
        let tgz = |name| tgz(name, &b"text"[..], 4);
        for pack in [&tgz as &dyn Fn(&'static str) -> Vec<u8>, &zip] {
            let sound = pack("./a/SKILL.md");
            assert!(unpack(&sound).unwrap().0.contains_key(Path::new("a/SKILL.md")));
            for length in [5, sound.len() / 2, sound.len() - 4] {
                assert!(unpack(&sound[..length]).err().unwrap().message.contains("cannot unpack"));
            }
            for name in ["../out", "a/../../out", "/out"] {
                assert!(unpack(&pack(name)).err().unwrap().message.contains("leads out"), "{name}");
            }
        }
    }

    #[test]
    fn an_endless_file_is_refused() {
        let error = FileCollector::default().add(Path::new("a"), Some((io::repeat(0), 0))).unwrap_err();
        assert!(error.to_string().contains("more than 64 MiB"));
    }
}
