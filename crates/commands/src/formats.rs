//! The values of `--format`.

use clap::ValueEnum;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum FindingsFormat {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
    Html,
}

impl FindingsFormat {
    pub fn is_for_programs(self) -> bool {
        matches!(self, Self::Json | Self::Sarif)
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ScoreFormat {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
}

/// For a run that may be a refinement, which has a page.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum RunFormat {
    #[default]
    Text,
    Json,
    Html,
}

impl RunFormat {
    /// `None` is the page.
    pub fn plain(self) -> Option<DataFormat> {
        match self {
            Self::Text => Some(DataFormat::Text),
            Self::Json => Some(DataFormat::Json),
            Self::Html => None,
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum PageFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum DataFormat {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum GraphFormat {
    #[default]
    Text,
    Json,
    Mermaid,
    Html,
}
