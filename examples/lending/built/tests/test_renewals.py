import unittest
from datetime import date

from lending.database import connect
from lending.loans import find_loan, lend
from lending.renewals import RenewalRefused, list_renewals, renew_loan


class Renewals(unittest.TestCase):
    def setUp(self):
        self.database = connect()
        self.loan = lend(self.database, 1, "Middlemarch", date(2025, 1, 1))

    def renew(self, day, loan_id=1):
        return renew_loan(self.database, loan_id, date(2025, 1, day))

    def test_moves_due_date(self):
        self.assertEqual(self.renew(10).due_on, date(2025, 2, 5))

    def test_two_renewals(self):
        self.renew(10)
        self.assertEqual(self.renew(11).renewal_count, 2)

    def test_third_refused(self):
        self.renew(10)
        self.renew(11)
        self.assertRaisesRegex(RenewalRefused, "limit reached", self.renew, 12)

    def test_overdue_refused(self):
        self.assertRaisesRegex(RenewalRefused, "overdue", self.renew, 23)

    def test_on_due_date(self):
        self.assertEqual(self.renew(22).renewal_count, 1)

    def test_returned_refused(self):
        self.database.execute("UPDATE loans SET returned_on = '2025-01-05'")
        self.assertRaisesRegex(RenewalRefused, "returned", self.renew, 10)

    def test_unknown_refused(self):
        self.assertRaisesRegex(RenewalRefused, "not found", self.renew, 10, loan_id=9)

    def test_refusal_writes_nothing(self):
        self.assertRaises(RenewalRefused, self.renew, 23)
        self.assertEqual(find_loan(self.database, 1), self.loan)
        self.assertEqual(list_renewals(self.database, 1), [])

    def test_oldest_first(self):
        other = lend(self.database, 1, "Emma", date(2025, 1, 1))
        self.renew(12)
        self.renew(11, other.id)
        self.renew(10)
        days = [renewal.renewed_on.day for renewal in list_renewals(self.database, 1)]
        self.assertEqual(days, [10, 12])

    def test_empty_list(self):
        self.assertEqual(list_renewals(self.database, 1), [])
