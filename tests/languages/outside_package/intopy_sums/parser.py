from intopy.syntax.parsing import Parser
from intopy_sums.lexer import FAULTY, LEXER


def parse(source):
    parser = Parser(LEXER.scan(source), FAULTY, maximum_depth=1)

    def term():
        return int(parser.expect("number", "a number").text)

    return parser.whole(lambda: parser.separated(term, "+"))
