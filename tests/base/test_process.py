import subprocess
import sys

import pytest


@pytest.mark.slow
def test_asyncio_runs_without_tls_and_ssl_can_be_imported_later():
    code = """if True:
        import sys
        from tetris_suite.base.process import import_asyncio_without_tls

        import_asyncio_without_tls()
        import asyncio

        asyncio.run(asyncio.sleep(0))
        print("_ssl" in sys.modules)
        import ssl

        print(ssl.create_default_context().check_hostname)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\nTrue\n"
