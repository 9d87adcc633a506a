import unittest
from datetime import date

from lending.database import connect
from lending.loans import find_loan, lend


class RenewalData(unittest.TestCase):
    def setUp(self):
        self.database = connect()
        self.loan = lend(self.database, 1, "Middlemarch", date(2025, 1, 1))

    def test_new_loan_has_zero(self):
        self.assertEqual(self.loan.renewal_count, 0)

    def test_find_loan_returns_count(self):
        self.database.execute("UPDATE loans SET renewal_count = 2")
        self.assertEqual(find_loan(self.database, self.loan.id).renewal_count, 2)
