"""Chess without checks, castling or promotion, played by alpha-beta search."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 20
START = "RNBQKBNR" + "P" * 8 + "." * 32 + "p" * 8 + "rnbqkbnr"
STRAIGHT = ((1, 0), (0, 1), (-1, 0), (0, -1))
DIAGONAL = ((1, 1), (-1, 1), (-1, -1), (1, -1))
LEAPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


class Move:
    def __init__(self, origin, target, piece, captured):
        self.origin, self.target = origin, target
        self.piece, self.captured = piece, captured


class Piece:
    def __init__(self, side):
        self.side = side

    def score(self, file, rank):
        return self.worth - abs(2 * file - 9) - abs(2 * rank - 9)

    def attempt(self, board, origin, file, rank, moves):
        target = board.square(file, rank)
        if not target:
            return False
        if not target.piece or target.piece.side != self.side:
            moves.append(Move(origin, target, self, target.piece))
        return target.piece is None


class Leaper(Piece):
    def add_moves(self, board, origin, moves):
        for across, up in self.steps:
            self.attempt(board, origin, origin.file + across, origin.rank + up, moves)


class Slider(Piece):
    def add_moves(self, board, origin, moves):
        for across, up in self.steps:
            file, rank = origin.file + across, origin.rank + up
            while self.attempt(board, origin, file, rank, moves):
                file, rank = file + across, rank + up


class Pawn(Piece):
    worth = 100

    def score(self, file, rank):
        return super().score(file, rank) + (rank if self.side == 1 else 9 - rank) * 3

    def add_moves(self, board, origin, moves):
        for offset in (-1, 0, 1):
            target = board.square(origin.file + offset, origin.rank + self.side)
            if target and (offset == 0) == (target.piece is None):
                self.attempt(board, origin, target.file, target.rank, moves)


class Knight(Leaper):
    worth, steps = 300, LEAPS


class King(Leaper):
    worth, steps = 20000, STRAIGHT + DIAGONAL


class Bishop(Slider):
    worth, steps = 320, DIAGONAL


class Rook(Slider):
    worth, steps = 500, STRAIGHT


class Queen(Slider):
    worth, steps = 900, STRAIGHT + DIAGONAL


PIECES = {"p": Pawn, "n": Knight, "k": King, "b": Bishop, "r": Rook, "q": Queen}


class Square:
    def __init__(self, index, letter):
        self.file, self.rank = index % 8 + 1, index // 8 + 1
        kind = PIECES.get(letter.lower())
        self.piece = kind(1 if letter.isupper() else -1) if kind else None

    def __str__(self):
        return f"{chr(96 + self.file)}{self.rank}"


class Board:
    def __init__(self, layout):
        self.squares = [Square(*each) for each in enumerate(layout)]
        self.side, self.balance, self.history = 1, 0, []

    def square(self, file, rank):
        if 1 <= file <= 8 and 1 <= rank <= 8:
            return self.squares[(rank - 1) * 8 + file - 1]
        return None

    def moves(self):
        moves = []
        for square in self.squares:
            piece = square.piece
            if piece and piece.side == self.side:
                piece.add_moves(self, square, moves)
        return moves

    def play(self, move):
        origin, target, piece = move.origin, move.target, move.piece
        gain = piece.score(target.file, target.rank)
        gain -= piece.score(origin.file, origin.rank)
        if move.captured:
            gain += move.captured.score(target.file, target.rank)
        self.history.append(self.balance)
        origin.piece, target.piece = None, piece
        self.balance += gain * self.side
        self.side = -self.side

    def undo(self, move):
        move.origin.piece, move.target.piece = move.piece, move.captured
        self.balance = self.history.pop()
        self.side = -self.side


class Player:
    def __init__(self, depth):
        self.depth, self.visited = depth, 0

    def candidates(self, board):
        return board.moves()

    def judge(self, board):
        return board.balance * board.side

    def search(self, board, depth, alpha, beta):
        self.visited += 1
        if depth == 0:
            return self.judge(board), None
        best = None
        for move in self.candidates(board):
            board.play(move)
            score = -self.search(board, depth - 1, -beta, -alpha)[0]
            board.undo(move)
            if score > alpha:
                alpha, best = score, move
            if alpha >= beta:
                break
        return alpha, best

    def choose(self, board):
        return self.search(board, self.depth, -1000000, 1000000)


class Eager(Player):
    def candidates(self, board):
        captures, quiet = [], []
        for move in super().candidates(board):
            (captures if move.captured else quiet).append(move)
        return captures + quiet


class Roving(Eager):
    def judge(self, board):
        return super().judge(board) + len(board.moves())


def main():
    board = Board(START)
    team = [Player(3), Eager(4), Roving(2)]
    for turn in range(1, SIZE + 1):
        player = team[turn % len(team)]
        score, move = player.choose(board)
        board.play(move)
        print(f"{move.origin}-{move.target} {score} after {player.visited}")


main()
