//! The model and the knowledge base that the feature `bundled` embeds in the program.

use std::path::Path;

use anyhow::Result;
use dateline_kb::KnowledgeBase;
use dateline_neural::Source;

/// The default model.
pub const COMPACT: &str = "compact";
pub const LARGE: &str = "large";

#[cfg(feature = "bundled")]
macro_rules! embedded_model {
    ($name:literal) => {
        Source::Files(dateline_neural::ModelFiles::embedded(
            $name,
            [
                include_bytes!(concat!("../models/", $name, "/model.json")),
                include_bytes!(concat!("../models/", $name, "/tokenizer.json")),
                include_bytes!(concat!("../models/", $name, "/weights.safetensors")),
            ],
        ))
    };
}

/// The model that a user names: an embedded one, a folder, or a checkpoint on the Hugging Face Hub.
pub fn find_model(name: &Path) -> Result<Source> {
    match name.to_str() {
        #[cfg(feature = "bundled")]
        Some(COMPACT) => Ok(embedded_model!("compact")),
        #[cfg(feature = "bundled")]
        Some(LARGE) => Ok(embedded_model!("large")),
        #[cfg(not(feature = "bundled"))]
        Some(name @ (COMPACT | LARGE)) => {
            anyhow::bail!("this build has no embedded model\nhelp: give --model a folder, such as models/{name}")
        }
        _ => Source::find(name),
    }
}

/// The starter knowledge base.
pub fn starter() -> Result<KnowledgeBase> {
    #[cfg(feature = "bundled")]
    return Ok(KnowledgeBase::embedded(include_bytes!("../models/starter/kb.bin"))?);
    #[cfg(not(feature = "bundled"))]
    anyhow::bail!("this build has no embedded knowledge base\nhelp: give --kb a folder, such as models/starter")
}
