"""Full-text search: indexes collections of documents, and ranks them for queries."""

import math
import re
import sys
from collections import defaultdict
from functools import cache

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 50

K1, B = 1.2, 0.75
ENDINGS = (("ies", "y"), ("ing", ""), ("ed", ""), ("ly", ""), ("s", ""))
WORD = re.compile("[a-z]+")
CLAUSE = re.compile(r'([+-]?)("[^"]*"|[A-Za-z]+)\s*')

SYLLABLES = (
    "ba",
    "ren",
    "to",
    "mil",
    "ka",
    "dor",
    "vi",
    "lun",
    "pe",
    "sha",
    "gro",
    "nu",
)
SUFFIXES = ("", "", "", "s", "ing", "ed", "ly", "ies")
FORMS = ("%s %s %s", "+%s %s %s", "%s %s -%s", '"%s %s" %s', "+%s +%s %s", '%s "%s %s')
VOCABULARY = ["the", "of", "and"] + [a + b for a in SYLLABLES for b in SYLLABLES]


@cache
def stem(word):
    for ending, replacement in ENDINGS:
        if len(word) >= len(ending) + 3 and word.endswith(ending):
            return word.removesuffix(ending) + replacement
    return word


class Analyser:
    def __init__(self, stop_words):
        self.ignored = set(stop_words.split())

    def terms(self, text):
        words = WORD.findall(text.lower())
        return [stem(word) for word in words if word not in self.ignored]


class Index:
    def __init__(self, analyser):
        self.analyser, self.lengths, self.total = analyser, {}, 0
        self.postings = defaultdict(dict)

    def add(self, text):
        number, terms = len(self.lengths) + 1, self.analyser.terms(text)
        self.lengths[number] = len(terms)
        self.total += len(terms)
        for position, term in enumerate(terms):
            self.postings[term].setdefault(number, []).append(position)

    def positions(self, term, number):
        return self.postings[term].get(number, ())

    def scores(self, term):
        """The BM25 score of each document that has the term."""
        documents, size = self.postings[term], len(self.lengths)
        rarity = math.log(1 + (size - len(documents) + 0.5) / (len(documents) + 0.5))
        average = self.total / size
        scores = {}
        for number, positions in documents.items():
            damping = K1 * (1 - B + B * self.lengths[number] / average)
            count = len(positions)
            scores[number] = rarity * count * (K1 + 1) / (count + damping)
        return scores

    def search(self, query, limit=10):
        hits = sorted(query.run(self).items(), key=lambda hit: (-hit[1], hit[0]))
        return hits[:limit], len(hits)


class Term:
    def __init__(self, term):
        self.term = term

    def run(self, index):
        return index.scores(self.term)


class Phrase(Term):
    def __init__(self, terms):
        super().__init__(terms[0])
        self.rest = terms[1:]

    def follows(self, index, number, start):
        for position, term in enumerate(self.rest, start + 1):
            if position not in index.positions(term, number):
                return False
        return True

    def run(self, index):
        scores = {}
        for number, score in super().run(index).items():
            for start in index.positions(self.term, number):
                if self.follows(index, number, start):
                    scores[number] = score * (len(self.rest) + 1)
                    break
        return scores


class QueryError(Exception):
    pass


class Query:
    def __init__(self, text, analyser):
        self.clauses, position = [], 0
        while position < len(text):
            match = CLAUSE.match(text, position)
            if not match:
                raise QueryError(f"cannot read column {position + 1}")
            if terms := analyser.terms(match[2]):
                part = Term(terms[0]) if len(terms) == 1 else Phrase(terms)
                self.clauses.append((match[1], part))
            position = match.end()
        if not self.clauses:
            raise QueryError("nothing to search for")

    def run(self, index):
        totals, filters = {}, []
        for sign, part in self.clauses:
            scores = part.run(index)
            if sign != "-":
                for number, score in scores.items():
                    totals[number] = totals.get(number, 0) + score
            if sign:
                filters.append((scores, sign == "+"))
        for scores, wanted in filters:
            totals = {
                n: total for n, total in totals.items() if (n in scores) == wanted
            }
        return totals


class Writer:
    def __init__(self, state):
        self.state = state

    def pick(self, items):
        self.state = (self.state * 1103515245 + 12345) % 2147483648
        fraction = self.state / 2147483648
        return items[int(fraction * fraction * len(items))]

    def word(self):
        root = self.pick(VOCABULARY)
        return root + self.pick(SUFFIXES) if len(root) > 3 else root

    def sentence(self):
        words = [self.word() for _ in range(self.pick((6, 8, 12)))]
        return " ".join(words).capitalize() + "."

    def document(self):
        return " ".join([self.sentence() for _ in range(self.pick((3, 4, 6, 9)))])

    def query(self):
        return self.pick(FORMS) % (self.word(), self.word(), self.word())


def main():
    analyser, writer = Analyser("a an and in of the to"), Writer(77)
    matched = refused = checksum = best_score = 0
    best_text, complaint = None, "none"
    for _ in range(SIZE):
        index = Index(analyser)
        for _ in range(200):
            index.add(writer.document())
        for _ in range(80):
            text = writer.query()
            try:
                query = Query(text, analyser)
            except QueryError as error:
                refused, complaint = refused + 1, str(error)
                continue
            hits, count = index.search(query, 5)
            matched += count
            for rank, (number, score) in enumerate(hits, 1):
                checksum = (checksum * 31 + rank * number) % 1000000007
                if score > best_score:
                    best_score, best_text = score, text

    print(f"{matched} matches, checksum {checksum}")
    print(f"best score {best_score:.4f}, for {best_text}")
    print(f"{refused} queries refused, the last with: {complaint}")


main()
