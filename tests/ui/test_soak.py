from tests.soak.monkey import Monkey


def test_a_random_user_breaks_nothing(qapp, tmp_path):
    monkey = Monkey(0, tmp_path)
    try:
        for _ in range(150):
            monkey.act()
        monkey.wait()
    finally:
        monkey.close()
