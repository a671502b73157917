//! Joining the patches of a cloud of points wherever no valley parts them.

use std::cell::OnceCell;

use eigencut_runtime::{Context, Stopped};

use super::survey::{Border, Survey, Witnesses};

/// The mean dip between two patches of one cloud. It is the best of several windows, at a border that was drawn through a thin spot.
const USUAL: f64 = 0.8;
/// The parts of a border that are looked at. The borders between patches share points, so together they need a little more.
const MOST_PARTS: usize = 12;
const TOGETHER: f64 = 0.3;
/// The logarithm of the density falls by this much from both peaks to a real saddle. Chance reaches about 1 along a line of
/// thousands of points. Less will do to confirm a dip.
const PERSISTENT: f32 = 1.4;
const CONFIRMING: f32 = 0.6;
/// Gaps side by side are real if this many points are missing from them. One alone counts for a third, since a curve has such gaps.
const MISSING: f64 = 12.0;
/// One gap is real by itself from here. The widest among n random points on a line misses ln n, and its estimate is rough.
const WIDE: f64 = 30.0;
/// A contact is a neck if the heaviest one within each group weighs this many times as much. Both weights vary as counts do, so their
/// roots must differ too.
const NECK: f64 = 6.0;
const NECK_ROOTS: f64 = 3.0;

/// Patches that are being joined. A group has the number of one of its patches.
pub struct Groups<'a> {
    survey: &'a Survey,
    patches: Vec<Vec<u32>>,
    volumes: Vec<f64>,
    peaks: Vec<f32>,
    /// The weight of the heaviest contact that each was made by.
    heaviest: Vec<f64>,
    /// The dip at each border between two patches, once it is known.
    dips: Vec<OnceCell<Option<f64>>>,
}

/// Where two groups touch.
struct Contact {
    groups: [usize; 2],
    weight: f64,
    saddle: f32,
    borders: Vec<usize>,
    /// Whether that saddle lay in a valley when the groups were smaller.
    was_parted: bool,
    has_valley: bool,
}

impl<'a> Groups<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        let patches = (0..survey.peaks.len() as u32).map(|patch| vec![patch]).collect();
        let dips = vec![OnceCell::new(); survey.borders.len()];
        Self {
            survey,
            patches,
            volumes: survey.volumes.clone(),
            peaks: survey.peaks.clone(),
            heaviest: vec![0.0; survey.peaks.len()],
            dips,
        }
    }

    /// The group of each patch, once only valleys are left. The closest and densest contacts come first,
    /// so that groups have grown around their peaks by the time that a valley is judged.
    pub fn join(mut self, context: &Context) -> Result<Vec<u32>, Stopped> {
        let contact = |(index, border): (usize, &Border)| Contact {
            groups: border.patches.map(|patch| patch as usize),
            weight: border.weight,
            saddle: border.saddle,
            borders: vec![index],
            was_parted: false,
            has_valley: false,
        };
        let mut contacts = Vec::from_iter(self.survey.borders.iter().enumerate().map(contact));
        loop {
            context.proceed()?;
            let untested = contacts.iter_mut().filter(|contact| !contact.has_valley);
            let Some(closest) = untested.max_by(|a, b| self.closeness(a).total_cmp(&self.closeness(b)))
            else {
                break;
            };
            closest.has_valley = self.has_valley(closest);
            if !closest.has_valley {
                self.merge(closest.groups, closest.weight, &mut contacts);
            }
        }
        let mut parents = vec![0; self.patches.len()];
        for (patches, group) in self.patches.iter().zip(0..) {
            patches.iter().for_each(|&patch| parents[patch as usize] = group);
        }
        Ok(parents)
    }

    /// The logarithm of the share of the smaller group's weight that crosses, times the squared density where that is known.
    fn closeness(&self, &Contact { groups: [a, b], weight, saddle, .. }: &Contact) -> f64 {
        let density = if self.survey.has_many_dimensions() { 0.0 } else { f64::from(saddle) };
        (weight / self.volumes[a].min(self.volumes[b])).ln() + 2.0 * density
    }

    fn merge(&mut self, [kept, gone]: [usize; 2], weight: f64, contacts: &mut Vec<Contact>) {
        let patches = std::mem::take(&mut self.patches[gone]);
        self.patches[kept].extend(patches);
        self.heaviest[kept] = weight.max(self.heaviest[kept]).max(self.heaviest[gone]);
        self.volumes[kept] += self.volumes[gone];
        self.peaks[kept] = self.peaks[kept].max(self.peaks[gone]);
        let is_merged = |group: &usize| [kept, gone].contains(group);
        let own = Vec::from_iter(contacts.extract_if(.., |contact| contact.groups.iter().any(is_merged)));
        let first = contacts.len();
        for Contact { groups, weight, saddle, borders, was_parted, has_valley } in own {
            let was_parted = was_parted || has_valley;
            let Some(other) = groups.into_iter().find(|group| !is_merged(group)) else { continue };
            match contacts[first..].iter_mut().find(|known| known.groups[1] == other) {
                Some(known) => {
                    known.was_parted = if saddle > known.saddle { was_parted } else { known.was_parted };
                    (known.weight, known.saddle) = (known.weight + weight, known.saddle.max(saddle));
                    known.borders.extend(borders);
                }
                None => contacts.push(Contact {
                    groups: [kept, other],
                    weight,
                    saddle,
                    borders,
                    was_parted,
                    has_valley: false,
                }),
            }
        }
    }

    /// A wide valley shows in the density, one between round groups across their centres, and a winding one all along their border.
    fn has_valley(&self, Contact { groups, borders, weight, saddle, was_parted, .. }: &Contact) -> bool {
        let (survey, least) = (self.survey, self.survey.least_dip());
        let persistence = self.peaks[groups[0]].min(self.peaks[groups[1]]) - saddle;
        let narrowest = borders.iter().map(|&border| survey.gap(border)).fold(f64::MAX, f64::min);
        let inner = self.heaviest[groups[0]].min(self.heaviest[groups[1]]);
        let is_neck = inner > NECK * weight && inner.sqrt() - weight.sqrt() > NECK_ROOTS;
        let is_gap = narrowest > WIDE || narrowest.min(MISSING / 3.0) * borders.len() as f64 >= MISSING;
        if is_gap || persistence > PERSISTENT && !survey.has_many_dimensions() {
            return true;
        }
        let patches = groups.map(|group| &self.patches[group][..]);
        let across = match patches {
            [[_], [_]] => self.dip_at(borders[0]),
            _ => survey.dip(patches, borders, Witnesses::All),
        };
        match across {
            // A bent group is a strip, which has necks by chance.
            Some(_) if is_neck && !survey.has_many_dimensions() => true,
            // In many dimensions, round groups have no winding border.
            Some(dip) if dip > least || survey.has_many_dimensions() && dip < 0.5 => dip > least,
            None if *was_parted && persistence > CONFIRMING => true,
            _ => self.dip_along(borders) > least + TOGETHER,
        }
    }

    fn dip_at(&self, border: usize) -> Option<f64> {
        let [a, b] = self.survey.borders[border].patches;
        *self.dips[border].get_or_init(|| self.survey.dip([&[a], &[b]], &[border], Witnesses::All))
    }

    /// The dips between the patches on either side, taken together (Stouffer).
    fn dip_along(&self, borders: &[usize]) -> f64 {
        let weight = |border: usize| self.survey.borders[border].weight;
        let mut heaviest = borders.to_vec();
        heaviest.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        let (mut sum, mut squares) = (0.0, f64::MIN_POSITIVE);
        for &border in
            heaviest.iter().take(MOST_PARTS).filter(|&&border| 20.0 * weight(border) > weight(heaviest[0]))
        {
            sum += weight(border) * (self.dip_at(border).unwrap_or(USUAL) - USUAL);
            squares += weight(border).powi(2);
        }
        USUAL + sum / squares.sqrt()
    }
}
