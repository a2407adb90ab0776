"""An mrjob word count whose mapper raises on the word "poison"."""
from mrjob.job import MRJob


class CountWords(MRJob):
    def mapper(self, _, line):
        for word in line.split():
            if word == "poison":
                raise ValueError("cannot digest this word")
            self.increment_counter("words", "seen")
            yield word, 1

    def combiner(self, word, counts):
        yield word, sum(counts)

    def reducer(self, word, counts):
        yield word, sum(counts)


if __name__ == "__main__":
    CountWords.run()
