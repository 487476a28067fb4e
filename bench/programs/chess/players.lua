local Player = {}
Player.__index = Player

function Player:new(depth) return setmetatable({ depth = depth, visited = 0 }, self) end
function Player:candidates(board) return board:moves() end
function Player:judge(board) return board.balance * board.side end

-- Negamax with alpha-beta pruning.
function Player:search(board, depth, alpha, beta)
  self.visited = self.visited + 1
  if depth == 0 then return self:judge(board) end
  local best
  for _, move in ipairs(self:candidates(board)) do
    board:play(move)
    local score = -self:search(board, depth - 1, -beta, -alpha)
    board:undo(move)
    if score > alpha then alpha, best = score, move end
    if alpha >= beta then break end
  end
  return alpha, best
end

function Player:choose(board) return self:search(board, self.depth, -1000000, 1000000) end

-- Looks at captures first.
local Eager = setmetatable({}, Player)
Eager.__index = Eager

function Eager:candidates(board)
  local captures, quiet = {}, {}
  for _, move in ipairs(Player.candidates(self, board)) do
    table.insert(move.captured and captures or quiet, move)
  end
  return table.move(quiet, 1, #quiet, #captures + 1, captures)
end

-- Also values having moves to choose from.
local Roving = setmetatable({}, Eager)
Roving.__index = Roving

function Roving:judge(board) return Eager.judge(self, board) + #board:moves() end

return { Plain = Player, Eager = Eager, Roving = Roving }
