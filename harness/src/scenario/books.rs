//! What an `expect` may ask of the accounting database.

use schedcheck_models::{ExpectBooks, Period};

use super::mentions::Kind;
use super::validate::Check;
use crate::yaml::Place;

impl Check {
    pub(super) fn expect_books(&mut self, books: &ExpectBooks, place: &Place) {
        let period = books.period();
        self.require(self.has_accounting, place, "only a cluster with `accounting: true` has books");
        for (key, time) in [("from", Some(books.from)), ("to", books.to)] {
            let is_whole = time.is_none_or(|time| Period::hour_of(time).start == time);
            self.require(
                is_whole,
                &place.field(key),
                "usage is kept by the hour, so this must be a whole one",
            );
        }
        self.require(!period.is_empty(), place, "`to` must be later than `from`");
        let cause = format!("the period is longer than {}", ExpectBooks::LONGEST);
        self.require(period.length() <= ExpectBooks::LONGEST, place, &cause);
        let has_figure = books.figures().iter().any(|(_, figure)| figure.is_some());
        self.require(has_figure, place, "this expects nothing; add `allocated`, for example");
        let has_owner = books.account.or(books.user).is_some();
        self.require(!has_owner || books.used.is_some(), place, "`account` and `user` go with `used`");
        self.needs(Kind::Account, books.account.as_slice(), &place.field("account"));
        self.needs(Kind::User, books.user.as_slice(), &place.field("user"));
    }
}
