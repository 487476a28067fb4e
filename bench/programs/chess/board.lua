local pieces = require("pieces")

local Square = {}
Square.__index = Square

function Square:__tostring() return string.char(96 + self.file) .. self.rank end

local Board = {}
Board.__index = Board

-- The layout has a letter or a dot for each square, from a1. White's are capitals.
function Board.new(layout)
  local self = setmetatable({ squares = {}, side = 1, balance = 0, history = {} }, Board)
  for i = 1, 64 do
    local letter = layout:sub(i, i)
    local square = setmetatable({ file = (i - 1) % 8 + 1, rank = (i - 1) // 8 + 1 }, Square)
    local class = pieces[letter:lower()]
    if class then square.piece = class:new(letter == letter:upper() and 1 or -1) end
    self.squares[i] = square
  end
  return self
end

function Board:square(file, rank)
  if file >= 1 and file <= 8 and rank >= 1 and rank <= 8 then
    return self.squares[(rank - 1) * 8 + file]
  end
end

function Board:moves()
  local moves = {}
  for _, square in ipairs(self.squares) do
    local piece = square.piece
    if piece and piece.side == self.side then piece:add_moves(self, square, moves) end
  end
  return moves
end

function Board:play(move)
  local from, to, piece = move.from, move.to, move.piece
  local gain = piece:score(to.file, to.rank) - piece:score(from.file, from.rank)
  if move.captured then gain = gain + move.captured:score(to.file, to.rank) end
  table.insert(self.history, self.balance)
  from.piece, to.piece = nil, piece
  self.balance = self.balance + gain * self.side
  self.side = -self.side
end

function Board:undo(move)
  move.from.piece, move.to.piece = move.piece, move.captured
  self.balance = table.remove(self.history)
  self.side = -self.side
end

return Board
