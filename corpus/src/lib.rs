//! The cases of jit-oracle, embedded: `golden/` is generated, and `recorded/` comes from the
//! original implementations.
//!
//! ```
//! assert!(jit_oracle_corpus::files().any(|file| file.path == "recorded/README.md"));
//! ```

#![deny(missing_docs)]

use include_dir::{Dir, DirEntry, include_dir};

static GOLDEN: Dir = include_dir!("$CARGO_MANIFEST_DIR/golden");
static RECORDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/recorded");

/// One file of the corpus.
#[derive(Clone, Debug)]
pub struct File {
    /// Its place below the corpus folder, such as `golden/cpindex.jsonl`.
    pub path: String,
    /// Its bytes.
    pub contents: &'static [u8],
}

/// Every file, in order of path.
pub fn files() -> impl Iterator<Item = File> {
    let mut files = Vec::new();
    collect("golden", &GOLDEN, &mut files);
    collect("recorded", &RECORDED, &mut files);
    files.sort_by(|left, right| left.path.cmp(&right.path));
    files.into_iter()
}

fn collect(root: &str, folder: &'static Dir<'static>, files: &mut Vec<File>) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(folder) => collect(root, folder, files),
            DirEntry::File(file) => {
                files.push(File {
                    path: format!("{root}/{}", file.path().display()),
                    contents: file.contents(),
                });
            }
        }
    }
}
