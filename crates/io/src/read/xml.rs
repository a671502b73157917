//! XML, through quick-xml. It expands no entities of the document's own and fetches nothing.

use std::io;
use std::io::{BufRead, Read};

use eigencut_runtime::Context;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::declared::MAX_NESTING;
use super::error::Fault;
use super::input::Input;
use crate::text::printable;

/// What a format makes of the elements.
pub trait Handler {
    /// What is known of an open element.
    type Element;

    fn start(&mut self, tag: &Tag, parent: Option<&mut Self::Element>) -> Result<Self::Element, String>;

    fn end(&mut self, element: Self::Element, parent: Option<&mut Self::Element>) -> Result<(), String>;

    /// Where the text within an element goes, if it matters.
    fn text(_: &mut Self::Element) -> Option<&mut String> {
        None
    }
}

/// The start of an element.
pub struct Tag<'a> {
    start: BytesStart<'a>,
    pub line: u64,
}

impl Tag<'_> {
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    pub fn get(&self, name: &str) -> Result<Option<String>, String> {
        let read = || {
            let found = self.start.try_get_attribute(name)?;
            found
                .map(|found| Ok(found.normalized_value(XmlVersion::Implicit1_0)?.trim().to_owned()))
                .transpose()
        };
        read().map_err(explain)
    }

    pub fn required(&self, name: &str) -> Result<String, String> {
        self.get(name)?.ok_or_else(|| format!("the attribute `{name}` is missing"))
    }
}

fn explain(error: quick_xml::Error) -> String {
    printable(error.to_string().as_bytes())
}

pub fn parse<H: Handler>(input: Input, handler: &mut H, context: &Context) -> Result<(), Fault> {
    let mut reader = Reader::from_reader(LineCounter { inner: input.into_reader(), line: 1 });
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut open) = (Vec::new(), Vec::new());
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let line = reader.get_ref().line;
        let handled = match (event, open.last_mut().and_then(H::text)) {
            (Err(error), _) => Err(explain(error)),
            (Ok(Event::Text(piece)), Some(text)) => Ok(&piece.xml10_content()).map(|piece| *text += piece),
            (Ok(Event::CData(piece)), Some(text)) => Ok(&piece.xml10_content()).map(|piece| *text += piece),
            (Ok(Event::GeneralRef(name)), Some(text)) => {
                quick_xml::escape::unescape(&format!("&{};", name.xml10_content()))
                    .map(|piece| *text += &piece)
                    .map_err(|error| explain(error.into()))
            }
            (Ok(Event::Start(start)), _) => match open.len() {
                MAX_NESTING => Err(format!("elements are nested deeper than the limit of {MAX_NESTING}")),
                _ => handler.start(&Tag { start, line }, open.last_mut()).map(|element| open.push(element)),
            },
            (Ok(Event::End(_)), _) => {
                open.pop().map_or(Ok(()), |element| handler.end(element, open.last_mut()))
            }
            (Ok(Event::Eof), _) => break,
            _ => Ok(()),
        };
        handled.map_err(|message| Fault::on(line, message))?;
        context.alone().proceed()?;
    }
    if open.is_empty() {
        Ok(())
    } else {
        Err(Fault::new("the file ends within an element, so it may be cut off"))
    }
}

/// Knows the line that the parser has reached.
struct LineCounter {
    inner: Box<dyn BufRead>,
    line: u64,
}

impl Read for LineCounter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for LineCounter {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.inner.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        if amount > 0 {
            self.line += self
                .inner
                .fill_buf()
                .map_or(0, |text| memchr::memchr_iter(b'\n', &text[..amount]).count() as u64);
            self.inner.consume(amount);
        }
    }
}
