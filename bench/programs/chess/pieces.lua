local Piece = { worth = 0 }
Piece.__index = Piece

local function subclass(parent, class)
  class.__index = class
  return setmetatable(class, parent)
end

function Piece.new(class, side) return setmetatable({ side = side }, class) end

-- Its worth, and a little more for being near the centre.
function Piece:score(file, rank)
  return self.worth - math.abs(2 * file - 9) - math.abs(2 * rank - 9)
end

-- Adds the move if it is possible, and tells whether the square is empty.
function Piece:try(board, from, file, rank, moves)
  local target = board:square(file, rank)
  if not target then return false end
  if not target.piece or target.piece.side ~= self.side then
    table.insert(moves, { from = from, to = target, piece = self, captured = target.piece })
  end
  return target.piece == nil
end

local Leaper = subclass(Piece, {})

function Leaper:add_moves(board, from, moves)
  for _, step in ipairs(self.steps) do
    self:try(board, from, from.file + step[1], from.rank + step[2], moves)
  end
end

local Slider = subclass(Piece, {})

function Slider:add_moves(board, from, moves)
  for _, step in ipairs(self.steps) do
    local file, rank = from.file, from.rank
    repeat
      file, rank = file + step[1], rank + step[2]
    until not self:try(board, from, file, rank, moves)
  end
end

local Pawn = subclass(Piece, { worth = 100 })

function Pawn:score(file, rank)
  return Piece.score(self, file, rank) + (self.side == 1 and rank or 9 - rank) * 3
end

function Pawn:add_moves(board, from, moves)
  for offset = -1, 1 do
    local target = board:square(from.file + offset, from.rank + self.side)
    if target and (offset == 0) == (target.piece == nil) then
      self:try(board, from, target.file, target.rank, moves)
    end
  end
end

local STRAIGHT = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }
local DIAGONAL = { { 1, 1 }, { -1, 1 }, { -1, -1 }, { 1, -1 } }
local AROUND = table.move(DIAGONAL, 1, 4, 5, { table.unpack(STRAIGHT) })
local LEAPS = { { 1, 2 }, { 2, 1 }, { 2, -1 }, { 1, -2 }, { -1, -2 }, { -2, -1 }, { -2, 1 }, { -1, 2 } }

return {
  p = Pawn,
  n = subclass(Leaper, { worth = 300, steps = LEAPS }),
  k = subclass(Leaper, { worth = 20000, steps = AROUND }),
  b = subclass(Slider, { worth = 320, steps = DIAGONAL }),
  r = subclass(Slider, { worth = 500, steps = STRAIGHT }),
  q = subclass(Slider, { worth = 900, steps = AROUND }),
}
